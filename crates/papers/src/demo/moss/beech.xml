<?xml version="1.0" encoding="UTF-8"?>
<!-- Invented for goldtrace's demo. It describes no real trial. -->
<article article-type="research-article"><front><article-meta>
<article-id pub-id-type="pmid">991000002</article-id><article-id pub-id-type="doi">10.5555/invented.beech</article-id>
<title-group><article-title>Moss baths for restless pilots (an invented study)</article-title></title-group>
<permissions><license><license-p>MIT OR Apache-2.0</license-p></license></permissions>
<abstract><p>We tried moss baths in pilots with restlessness.</p></abstract></article-meta></front><body>
<sec><title>Methods</title><p>We randomised adults to a moss bath (n = 91) or a plain bath (n = 44). Some dropped out.</p></sec>
<sec><title>Results</title><table-wrap><label>Table 1</label><caption><p>Fidget scores, mean (SD)</p></caption><table>
<thead><tr><th/><th>Moss bath (n = 88)</th><th>Plain bath (n = 42)</th></tr></thead><tbody>
<tr><td>Fidget score at baseline</td><td>24.9 (4.3)</td><td>24.7 (3.7)</td></tr>
<tr><td>Fidget score at 8 weeks</td><td>15.4 (5.7)</td><td>19.6 (5.6)</td></tr>
<tr><td>Fidget score at 6 months</td><td>17.0 (5.4)</td><td>21.3 (6.0)</td></tr>
</tbody></table></table-wrap></sec>
</body></article>
