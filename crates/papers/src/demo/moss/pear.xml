<?xml version="1.0" encoding="UTF-8"?>
<!-- Invented for goldtrace's demo. It describes no real trial. -->
<article article-type="research-article"><front><article-meta>
<article-id pub-id-type="pmid">991000016</article-id><article-id pub-id-type="doi">10.5555/invented.pear</article-id>
<title-group><article-title>Does a month of moss calm restless apprentices? (an invented study)</article-title></title-group>
<permissions><license><license-p>MIT OR Apache-2.0</license-p></license></permissions>
<abstract><p>We tried moss baths in apprentices with restlessness.</p></abstract></article-meta></front><body>
<sec><title>Methods</title><p>We randomised children aged 14 to 16.</p></sec>
<sec><title>Results</title><table-wrap><label>Table 1</label><caption><p>Fidget scores, mean (SD)</p></caption><table>
<thead><tr><th/><th>Moss bath (n = 57)</th><th>Plain bath (n = 37)</th></tr></thead><tbody>
<tr><td>Fidget score at baseline</td><td>24.8 (4.3)</td><td>23.1 (4.6)</td></tr>
<tr><td>Fidget score at 8 weeks</td><td>16.4 (6.3)</td><td>20.3 (4.8)</td></tr>
<tr><td>Fidget score at 6 months</td><td>17.2 (6.0)</td><td>21.7 (5.3)</td></tr>
</tbody></table></table-wrap></sec>
</body></article>
