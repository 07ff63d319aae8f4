<?xml version="1.0" encoding="UTF-8"?>
<!-- Invented for goldtrace's demo. It describes no real trial. -->
<article article-type="research-article"><front><article-meta>
<article-id pub-id-type="pmid">991000013</article-id><article-id pub-id-type="doi">10.5555/invented.medlar</article-id>
<title-group><article-title>Does a month of moss calm restless pupils? (an invented study)</article-title></title-group>
<permissions><license><license-p>MIT OR Apache-2.0</license-p></license></permissions>
<abstract><p>We tried moss baths in pupils with restlessness.</p></abstract></article-meta></front><body>
<sec><title>Methods</title><p>We randomised children aged 8 to 12.</p></sec>
<sec><title>Results</title><table-wrap><label>Table 1</label><caption><p>Fidget scores, mean (SD)</p></caption><table>
<thead><tr><th/><th>Moss bath (n = 59)</th><th>Plain bath (n = 50)</th></tr></thead><tbody>
<tr><td>Fidget score at baseline</td><td>25.2 (4.9)</td><td>24.0 (4.6)</td></tr>
<tr><td>Fidget score at 8 weeks</td><td>17.2 (5.5)</td><td>20.3 (5.2)</td></tr>
<tr><td>Fidget score at 6 months</td><td>17.3 (6.1)</td><td>22.1 (5.1)</td></tr>
</tbody></table></table-wrap></sec>
</body></article>
