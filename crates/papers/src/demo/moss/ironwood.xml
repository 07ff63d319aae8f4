<?xml version="1.0" encoding="UTF-8"?>
<!-- Invented for goldtrace's demo. It describes no real trial. -->
<article article-type="research-article"><front><article-meta>
<article-id pub-id-type="pmid">991000009</article-id><article-id pub-id-type="doi">10.5555/invented.ironwood</article-id>
<title-group><article-title>Moss baths for restless potters (an invented study)</article-title></title-group>
<permissions><license><license-p>MIT OR Apache-2.0</license-p></license></permissions>
<abstract><p>We tried moss baths in potters with restlessness.</p></abstract></article-meta></front><body>
<sec><title>Methods</title><p>We randomised adults to a moss bath (n = 55) or a plain bath (n = 55). Some dropped out.</p></sec>
<sec><title>Results</title><table-wrap><label>Table 1</label><caption><p>Fidget scores, mean (SD)</p></caption><table>
<thead><tr><th/><th>Moss bath (n = 53)</th><th>Plain bath (n = 53)</th></tr></thead><tbody>
<tr><td>Fidget score at baseline</td><td>23.3 (4.4)</td><td>24.0 (3.6)</td></tr>
<tr><td>Fidget score at 8 weeks</td><td>15.4 (4.7)</td><td>18.6 (4.9)</td></tr>
<tr><td>Fidget score at 6 months</td><td>17.3 (5.3)</td><td>20.4 (5.7)</td></tr>
</tbody></table></table-wrap></sec>
</body></article>
